"""The network, loss and search of one ensemble member, as pure functions of arrays."""
