SELECT count(DISTINCT ws_order_number) AS orders, sum(ws_ext_ship_cost) AS shipping, sum(ws_net_profit) AS profit
FROM web_sales one, date_dim, customer_address, web_site
WHERE one.ws_ship_date_sk = d_date_sk AND one.ws_ship_addr_sk = ca_address_sk AND one.ws_web_site_sk = web_site_sk
  AND d_date BETWEEN DATE '1999-02-01' AND DATE '1999-04-02' AND ca_state = 'IL' AND web_company_name = 'pri'
  AND EXISTS (SELECT 1 FROM web_sales other
    WHERE one.ws_order_number = other.ws_order_number AND one.ws_warehouse_sk <> other.ws_warehouse_sk)
  AND NOT EXISTS (SELECT 1 FROM web_returns WHERE one.ws_order_number = wr_order_number)
