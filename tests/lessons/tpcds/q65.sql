WITH takings AS (
  SELECT ss_store_sk AS shop, ss_item_sk AS article, sum(ss_sales_price) AS revenue
  FROM store_sales JOIN date_dim ON ss_sold_date_sk = d_date_sk
  WHERE d_month_seq BETWEEN 1200 AND 1211 GROUP BY ss_store_sk, ss_item_sk)
SELECT s_store_name, i_item_desc, t.revenue, i_current_price, i_brand
FROM store
JOIN (SELECT shop, avg(revenue) AS mean FROM takings GROUP BY shop) usual ON s_store_sk = usual.shop
JOIN takings t ON t.shop = usual.shop AND t.revenue <= 0.1 * usual.mean
JOIN item ON i_item_sk = t.article
ORDER BY s_store_name, i_item_desc LIMIT 100
