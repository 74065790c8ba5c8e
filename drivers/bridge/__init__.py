"""Any engine, through JSON-RPC on a program's standard input and output."""
