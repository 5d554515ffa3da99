SELECT i_item_id, i_item_desc, i_current_price
FROM item, inventory, date_dim, catalog_sales
WHERE inv_item_sk = i_item_sk AND d_date_sk = inv_date_sk AND cs_item_sk = i_item_sk
  AND i_current_price BETWEEN 68 AND 98 AND i_manufact_id IN (677, 940, 694, 808)
  AND d_date BETWEEN DATE '2000-02-01' AND DATE '2000-02-01' + INTERVAL 60 DAYS
  AND inv_quantity_on_hand BETWEEN 100 AND 500
GROUP BY i_item_id, i_item_desc, i_current_price ORDER BY i_item_id LIMIT 100
