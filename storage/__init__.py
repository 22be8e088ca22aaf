"""The only SQL: the connection, the migrations and one module per group of tables."""
