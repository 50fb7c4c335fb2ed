"""What the plugins that need torch share: devices, pretrained models, and their stored weights."""
