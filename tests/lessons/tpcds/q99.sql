SELECT w_warehouse_name, sm_type,
  sum(CASE WHEN cs_ship_date_sk - cs_sold_date_sk <= 30 THEN 1 ELSE 0 END) AS within_a_month,
  sum(CASE WHEN cs_ship_date_sk - cs_sold_date_sk > 30 THEN 1 ELSE 0 END) AS later
FROM catalog_sales, warehouse, ship_mode, date_dim
WHERE cs_ship_date_sk = d_date_sk AND cs_warehouse_sk = w_warehouse_sk AND cs_ship_mode_sk = sm_ship_mode_sk
  AND d_month_seq BETWEEN 1200 AND 1211
GROUP BY w_warehouse_name, sm_type ORDER BY w_warehouse_name, sm_type LIMIT 100
