SELECT i_item_id, i_item_desc, i_current_price
FROM item, inventory, date_dim, store_sales
WHERE inv_item_sk = i_item_sk AND d_date_sk = inv_date_sk AND ss_item_sk = i_item_sk
  AND i_current_price BETWEEN 62 AND 92 AND i_manufact_id IN (129, 270, 821, 423)
  AND d_date BETWEEN DATE '2000-05-25' AND DATE '2000-05-25' + INTERVAL 60 DAYS
  AND inv_quantity_on_hand BETWEEN 100 AND 500
GROUP BY i_item_id, i_item_desc, i_current_price ORDER BY i_item_id LIMIT 100
