site_name: hustings
site_description: Where congressional candidates stand, who will win, and where the next dollar does most.
use_directory_urls: false # so that the site also opens from a folder

validation:
  anchors: warn

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    primary: black

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            docstring_section_style: list
            separate_signature: true

nav:
  - index.md
  - Tutorials:
      - guides/first-steps.md
      - guides/political-scientist.md
      - guides/campaign-analyst.md
      - guides/data-journalist.md
      - from-r.md
  - Forecast elections:
      - forecasting.md
      - events.md
      - polls.md
      - races.md
      - president.md
      - legislatures.md
      - full-model.md
      - incerti-models.md
      - backtests.md
      - postmortem.md
  - Follow and place money:
      - targets.md
      - allocation.md
      - money.md
      - audit.md
  - Publish:
      - report.md
      - publishing.md
      - election-night.md
  - Scale votes:
      - irt.md
      - unfolding.md
      - irt-dynamic.md
      - draws.md
      - nominate.md
      - oc.md
      - bridge.md
  - Place candidates without votes:
      - cfscore.md
      - followers.md
      - placements.md
      - published-scores.md
      - predict.md
      - validation.md
  - Bring data:
      - files.md
      - votes.md
      - returns.md
      - data.md
  - Check it:
      - benchmarks.md
      - replication-tausanovitch-warshaw.md
      - replication-incerti.md
  - Reference:
      - reference/commands.md
      - api.md
      - reference/functions.md
      - reference/results.md
      - columns.md
      - architecture.md
