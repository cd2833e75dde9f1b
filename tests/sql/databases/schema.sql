DROP TABLE IF EXISTS users;
DROP TABLE IF EXISTS orders;
DROP TABLE IF EXISTS logs_x;
DROP TABLE IF EXISTS fresh;
CREATE TABLE users (id INTEGER, name VARCHAR(200), role VARCHAR(200), data VARCHAR(200),
  user_id INTEGER, user_name VARCHAR(200), user_role VARCHAR(200));
INSERT INTO users (id, name, role, data) VALUES
  (3, 'carol', 'admin', '{"x": "b"}'),
  (1, 'x', 'guest', '{"x": "a"}'),
  (5, 'user_x', 'guest', '{"x": "e"}'),
  (2, 'alice', 'guest', '{"x": "d"}'),
  (4, 'x.com', 'guest', '{"y": "c"}');
UPDATE users SET user_id = id, user_name = name, user_role = role;
CREATE TABLE orders (id INTEGER, buyer INTEGER, item VARCHAR(200));
INSERT INTO orders VALUES (1, 1, 'x'), (2, 3, 'pen'), (3, 2, 'ink');
CREATE TABLE logs_x (id INTEGER, line VARCHAR(200));
INSERT INTO logs_x VALUES (1, 'started');
