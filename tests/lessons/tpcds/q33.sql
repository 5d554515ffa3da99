SELECT i_manufact_id, sum(revenue) AS total FROM (
  SELECT i_manufact_id, sum(ss_ext_sales_price) AS revenue
  FROM store_sales, date_dim, customer_address, item
  WHERE ss_sold_date_sk = d_date_sk AND ss_addr_sk = ca_address_sk AND ss_item_sk = i_item_sk
    AND i_manufact_id IN (SELECT i_manufact_id FROM item WHERE i_category = 'Electronics')
    AND d_year = 1998 AND d_moy = 5 AND ca_gmt_offset = -5
  GROUP BY i_manufact_id
  UNION ALL
  SELECT i_manufact_id, sum(cs_ext_sales_price) AS revenue
  FROM catalog_sales, date_dim, customer_address, item
  WHERE cs_sold_date_sk = d_date_sk AND cs_bill_addr_sk = ca_address_sk AND cs_item_sk = i_item_sk
    AND i_manufact_id IN (SELECT i_manufact_id FROM item WHERE i_category = 'Electronics')
    AND d_year = 1998 AND d_moy = 5 AND ca_gmt_offset = -5
  GROUP BY i_manufact_id
  UNION ALL
  SELECT i_manufact_id, sum(ws_ext_sales_price) AS revenue
  FROM web_sales, date_dim, customer_address, item
  WHERE ws_sold_date_sk = d_date_sk AND ws_bill_addr_sk = ca_address_sk AND ws_item_sk = i_item_sk
    AND i_manufact_id IN (SELECT i_manufact_id FROM item WHERE i_category = 'Electronics')
    AND d_year = 1998 AND d_moy = 5 AND ca_gmt_offset = -5
  GROUP BY i_manufact_id) channels
GROUP BY i_manufact_id ORDER BY total LIMIT 100
