"""Words to arrays."""
