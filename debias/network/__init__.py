"""One member's network and loss, as pure functions of arrays."""
