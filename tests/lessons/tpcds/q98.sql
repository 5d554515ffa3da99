SELECT i_item_id, i_category, i_class, revenue, revenue * 100 / sum(revenue) OVER (PARTITION BY i_class) AS percent
FROM (
  SELECT i_item_id, i_category, i_class, sum(ss_ext_sales_price) AS revenue
  FROM store_sales, item, date_dim
  WHERE ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND i_category IN ('Sports', 'Books', 'Home')
    AND d_date BETWEEN DATE '1999-02-22' AND DATE '1999-03-24'
  GROUP BY i_item_id, i_item_desc, i_category, i_class, i_current_price) items
ORDER BY i_category, i_class, i_item_id
