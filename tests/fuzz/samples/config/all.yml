version: 1
paths: {include: [/core, "web/**/{a,b}"], exclude: &old [legacy/, "*Dto.java"]}
max_comments: 3
min_confidence: 0.5
disabled_templates: [0123456789]
overrides:
  - {paths: *old, min_confidence: 0.9}
shadow: true
retirement: {rejections: 4, share: 0.5}
repositories: {allow: ["shop-*"], mine_forks: false}
learn_from: [acme/shop]
