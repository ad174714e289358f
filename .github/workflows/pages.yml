# Publishes the signed extension repository, with the part of each platform. Its install.sql is what users run.
name: Extension repository

on:
  workflow_dispatch:
    inputs:
      release_run:
        description: The id of the Release workflow's run that signed the files
        required: true

jobs:
  deploy:
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/download-artifact@v4
        with:
          run-id: ${{ inputs.release_run }}
          github-token: ${{ github.token }}
          pattern: repository-*
          path: parts
      # Every part has install.sql and the keys. Merged while they download, two could write one file at once.
      - run: mkdir site && for part in parts/*/; do cp -R "$part". site; done
      # Packed here, as upload-pages-artifact leaves out hidden folders such as .well-known.
      - run: tar -C site -cf artifact.tar .
      - uses: actions/upload-artifact@v4
        with:
          name: github-pages
          path: artifact.tar
      - uses: actions/deploy-pages@v4
