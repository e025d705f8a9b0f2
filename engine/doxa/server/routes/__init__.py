"""The routes, a module for each group. To add a group, list its router in `app.py`."""
