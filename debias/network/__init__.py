"""The network and loss of one ensemble member, as pure functions of arrays."""
