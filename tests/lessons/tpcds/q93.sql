SELECT ss_customer_sk, sum((ss_quantity - coalesce(sr_return_quantity, 0)) * ss_sales_price) AS kept
FROM store_sales
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
JOIN reason ON sr_reason_sk = r_reason_sk
WHERE r_reason_desc = '000000000028'
GROUP BY ss_customer_sk ORDER BY kept, ss_customer_sk LIMIT 100
