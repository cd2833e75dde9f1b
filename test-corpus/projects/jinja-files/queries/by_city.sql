SELECT sum(total) FROM sales WHERE city = '{{ city }}'
