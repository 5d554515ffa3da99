SELECT s_store_name, s_city,
  sum(CASE WHEN sr_returned_date_sk - ss_sold_date_sk <= 30 THEN 1 ELSE 0 END) AS within_a_month,
  sum(CASE WHEN sr_returned_date_sk - ss_sold_date_sk BETWEEN 31 AND 120 THEN 1 ELSE 0 END) AS within_four,
  sum(CASE WHEN sr_returned_date_sk - ss_sold_date_sk > 120 THEN 1 ELSE 0 END) AS later
FROM store_sales, store_returns, store, date_dim sold, date_dim returned
WHERE ss_ticket_number = sr_ticket_number AND ss_item_sk = sr_item_sk AND ss_customer_sk = sr_customer_sk
  AND ss_store_sk = s_store_sk AND ss_sold_date_sk = sold.d_date_sk AND sr_returned_date_sk = returned.d_date_sk
  AND returned.d_year = 2001 AND returned.d_moy = 8
GROUP BY s_store_name, s_city ORDER BY s_store_name, s_city LIMIT 100
