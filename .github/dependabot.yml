version: 2
updates:
  # Actions are pinned to commits, so something has to move the pins.
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/*]
    schedule:
      interval: monthly
    groups:
      actions:
        patterns: ["*"]
