SELECT c_last_name, c_first_name, home.ca_city, bought_in, ss_ticket_number, coupons, profit
FROM (
  SELECT ss_ticket_number, ss_customer_sk, ca_city AS bought_in, sum(ss_coupon_amt) AS coupons,
    sum(ss_net_profit) AS profit
  FROM store_sales, date_dim, store, household_demographics, customer_address
  WHERE ss_sold_date_sk = d_date_sk AND ss_store_sk = s_store_sk AND ss_hdemo_sk = hd_demo_sk
    AND ss_addr_sk = ca_address_sk AND (hd_dep_count = 4 OR hd_vehicle_count = 3)
    AND d_dow IN (6, 0) AND d_year IN (1999, 2000, 2001) AND s_city IN ('Fairview', 'Midway')
  GROUP BY ss_ticket_number, ss_customer_sk, ss_addr_sk, ca_city) visits
JOIN customer ON ss_customer_sk = c_customer_sk
JOIN customer_address home ON c_current_addr_sk = home.ca_address_sk
WHERE home.ca_city <> bought_in
ORDER BY c_last_name, c_first_name, ss_ticket_number LIMIT 100
