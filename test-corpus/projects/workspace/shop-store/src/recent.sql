SELECT id FROM orders WHERE day > date('now', '-7 days')
