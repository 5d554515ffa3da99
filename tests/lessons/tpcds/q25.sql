SELECT i_item_id, s_store_name, sum(ss_net_profit) AS sold, sum(sr_net_loss) AS lost, sum(cs_net_profit) AS regained
FROM store_sales
JOIN store_returns ON ss_customer_sk = sr_customer_sk AND ss_item_sk = sr_item_sk
  AND ss_ticket_number = sr_ticket_number
JOIN catalog_sales ON sr_customer_sk = cs_bill_customer_sk AND sr_item_sk = cs_item_sk
JOIN date_dim bought ON bought.d_date_sk = ss_sold_date_sk
JOIN date_dim returned ON returned.d_date_sk = sr_returned_date_sk
JOIN date_dim again ON again.d_date_sk = cs_sold_date_sk
JOIN store ON s_store_sk = ss_store_sk
JOIN item ON i_item_sk = ss_item_sk
WHERE bought.d_moy = 4 AND bought.d_year = 2001
  AND returned.d_moy BETWEEN 4 AND 10 AND returned.d_year = 2001
  AND again.d_moy BETWEEN 4 AND 10 AND again.d_year = 2001
GROUP BY i_item_id, s_store_name ORDER BY i_item_id, s_store_name LIMIT 100
