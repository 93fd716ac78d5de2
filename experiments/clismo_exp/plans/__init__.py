"""Studies as track trees."""
