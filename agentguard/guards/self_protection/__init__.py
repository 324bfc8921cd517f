"""Keeps the guarded agent from switching or editing its own guards."""

from agentguard.guards.self_protection.guard import SelfProtection

__all__ = ["SelfProtection"]
