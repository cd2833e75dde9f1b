- id: sqlsieve
  name: sqlsieve
  description: Finds SQL injection in Python and Rust source
  entry: sqlsieve scan --force-exclude
  language: python
  files: (?i)\.(py|pyw|ipynb|rs)$
  # Each run reads the whole project, on every core.
  require_serial: true
