"""One member's network, loss and search, as pure functions of arrays."""
