SELECT d_year, i_category, sum(ss_ext_sales_price) AS revenue
FROM date_dim, store_sales, item
WHERE d_date_sk = ss_sold_date_sk AND ss_item_sk = i_item_sk AND i_manager_id = 1 AND d_moy = 11 AND d_year = 2000
GROUP BY d_year, i_category ORDER BY revenue DESC, i_category LIMIT 100
