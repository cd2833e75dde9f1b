from alembic import op


def rename_status(old, new):
    op.execute(f"UPDATE orders SET status = 'open' WHERE status = '{old}'")  # expect: warning
    op.execute(f"UPDATE orders SET priority = {int(new)}")  # expect: ok
