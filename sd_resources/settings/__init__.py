"""Typed settings and the presets."""

from sd_resources.settings.schema import Deployment, ModelChoice, Settings

__all__ = ["Deployment", "ModelChoice", "Settings"]
