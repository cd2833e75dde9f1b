SELECT sum(total) FROM sales WHERE year = {{ year | int }}
