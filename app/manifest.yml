# What the Precfix GitHub App asks for. `precfix serve` registers it from this file.
name: Precfix
description: Learns fixes from your Java history and suggests them on pull requests.
public: false

# Set-up replaces the host with your server's.
url: https://precfix.example.com
hook_attributes:
  url: https://precfix.example.com/webhook
  active: true
callback_urls: # for signing in to the dashboard
  - https://precfix.example.com/auth/callback
setup_url: https://precfix.example.com/ # where an owner lands after installing

default_permissions:
  contents: read # mirror the history; Precfix never writes code
  issues: read # hear `/precfix review`: GitHub counts comments on a pull request as issue comments
  metadata: read # list repositories, and check that a voter has write access
  pull_requests: write # post reviews, and read their reactions

# GitHub always sends installation and installation_repositories, and refuses a manifest that
# lists them.
default_events:
  - issue_comment
  - pull_request
  - pull_request_review_comment
  - push
  - repository
