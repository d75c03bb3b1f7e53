"""The paper's scheme: the network writes a form letter by letter."""
