SELECT ca_zip, sum(cs_sales_price) AS revenue
FROM catalog_sales, customer, customer_address, date_dim
WHERE cs_bill_customer_sk = c_customer_sk AND c_current_addr_sk = ca_address_sk AND cs_sold_date_sk = d_date_sk
  AND (substr(ca_zip, 1, 5) IN ('05669', '06197', '08274') OR ca_state IN ('CA', 'WA', 'GA') OR cs_sales_price > 500)
  AND d_qoy = 2 AND d_year = 2001
GROUP BY ca_zip ORDER BY ca_zip LIMIT 100
