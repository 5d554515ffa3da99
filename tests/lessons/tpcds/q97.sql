WITH in_store AS (
  SELECT DISTINCT ss_customer_sk AS buyer, ss_item_sk AS article
  FROM store_sales JOIN date_dim ON ss_sold_date_sk = d_date_sk WHERE d_month_seq BETWEEN 1200 AND 1211),
by_catalog AS (
  SELECT DISTINCT cs_bill_customer_sk AS buyer, cs_item_sk AS article
  FROM catalog_sales JOIN date_dim ON cs_sold_date_sk = d_date_sk WHERE d_month_seq BETWEEN 1200 AND 1211)
SELECT sum(CASE WHEN s.buyer IS NOT NULL AND c.buyer IS NULL THEN 1 ELSE 0 END) AS store_only,
  sum(CASE WHEN s.buyer IS NULL AND c.buyer IS NOT NULL THEN 1 ELSE 0 END) AS catalog_only,
  sum(CASE WHEN s.buyer IS NOT NULL AND c.buyer IS NOT NULL THEN 1 ELSE 0 END) AS in_both
FROM in_store s FULL JOIN by_catalog c ON s.buyer = c.buyer AND s.article = c.article
