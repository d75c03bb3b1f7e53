"""The error that `debias` raises for a user's mistake. It is the same class as `med_jax`'s."""

from med_jax.core.errors import UserError

__all__ = ["UserError"]
