SELECT sum(ss_quantity) AS quantity
FROM store_sales, store, customer_demographics, customer_address, date_dim
WHERE s_store_sk = ss_store_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2000
  AND cd_demo_sk = ss_cdemo_sk AND ss_addr_sk = ca_address_sk
  AND (cd_marital_status = 'M' AND cd_education_status = '4 yr Degree' AND ss_sales_price BETWEEN 100 AND 150
    OR cd_marital_status = 'D' AND cd_education_status = '2 yr Degree' AND ss_sales_price BETWEEN 50 AND 100
    OR cd_marital_status = 'S' AND cd_education_status = 'College' AND ss_sales_price BETWEEN 150 AND 200)
  AND (ca_state IN ('OH', 'TX') AND ss_net_profit BETWEEN 0 AND 2000
    OR ca_state IN ('KY', 'NM') AND ss_net_profit BETWEEN 150 AND 3000
    OR ca_state IN ('VA', 'CA') AND ss_net_profit BETWEEN 50 AND 25000)
