SELECT city, amount FROM orders JOIN stores USING (store_id)
