WITH returned AS (
  SELECT sr_customer_sk AS buyer, sr_store_sk AS shop, sum(sr_return_amt) AS total
  FROM store_returns JOIN date_dim ON sr_returned_date_sk = d_date_sk
  WHERE d_year = 2000 GROUP BY sr_customer_sk, sr_store_sk)
SELECT c_customer_id
FROM returned r
JOIN (SELECT shop, avg(total) * 1.2 AS bar FROM returned GROUP BY shop) usual ON r.shop = usual.shop
JOIN store ON r.shop = s_store_sk
JOIN customer ON r.buyer = c_customer_sk
WHERE r.total > usual.bar AND s_state = 'TN'
ORDER BY c_customer_id LIMIT 100
