"""What Unity Catalog holds, and the rules that SQL and REST share."""
