"""A runtime that holds an agent's reads and writes to a contract, and an audit of what it did."""
