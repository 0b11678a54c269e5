# What the Precfix GitHub App asks for. docs/app.md says how to register it.
name: Precfix
description: Learns fixes from your Java history and suggests them on pull requests.
public: false

# Replace the host with your server's.
url: https://precfix.example.com
hook_attributes:
  url: https://precfix.example.com/webhook
  active: true

default_permissions:
  contents: read # mirror the history; Precfix never writes code
  metadata: read # list repositories, and check that a voter has write access
  pull_requests: write # post reviews, and read their reactions

# GitHub always sends installation and installation_repositories, and refuses a manifest that
# lists them.
default_events:
  - pull_request
  - push
