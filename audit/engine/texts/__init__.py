"""Makes the texts of an item: honest, floor and attack texts."""
