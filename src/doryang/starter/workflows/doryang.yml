# Blocks a pull request that makes the application worse.
# It needs the baseline that `doryang baseline` writes, committed on the target branch.
name: Doryang

on:
  pull_request:
  # A push only caches the judge's model, as pull requests share no cache but the default branch's.
  push:
    branches: [main, master]

permissions:
  contents: read

concurrency:
  group: doryang-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    # Make `gate` a required check. On a push the job has another name, so that it cannot count.
    name: ${{ github.event_name == 'push' && 'cache' || 'gate' }}
    if: github.event_name != 'push' || vars.DORYANG_SOURCE != ''
    runs-on: ubuntu-latest
    timeout-minutes: 60
    outputs:
      summary: ${{ steps.summary.outputs.text }}
    defaults:
      run:
        shell: bash
        working-directory: PROJECT_FOLDER
    steps:
      - uses: actions/checkout@v6
        with:
          # The gate reads its rules from the target branch, and runs the baseline's commit.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # Doryang is on no package registry, so a package of that name there is somebody else's.
      # Set the repository variable DORYANG_SOURCE to git+https://HOST/PATH/doryang.git@COMMIT,
      # or to the path of a wheel or a checkout, starting with ./ in the project's folder.
      - name: Install Doryang
        env:
          DORYANG_SOURCE: ${{ vars.DORYANG_SOURCE }}
        run: |
          if [[ "$DORYANG_SOURCE" != */* ]]; then
            echo "::error::Set the repository variable DORYANG_SOURCE to Doryang's URL or path."
            exit 2
          fi
          python -m pip install "$DORYANG_SOURCE"

      - name: Install the extras that the settings need
        id: needs
        run: |
          doryang needs | tee "$RUNNER_TEMP/needs.txt"
          python -m pip install -r "$RUNNER_TEMP/needs.txt"
          if models=$(grep '^# Model: ' "$RUNNER_TEMP/needs.txt"); then
            echo "key=doryang-models-$(sha256sum <<< "$models" | cut -c -16)" >> "$GITHUB_OUTPUT"
          fi

      # The default judge downloads its model from huggingface.co. On a runner without that access,
      # set DORYANG_MODEL_FOLDER for the whole job to a copy of the model, or use the builtin judge.
      - name: Restore the judge's model
        id: restore
        if: steps.needs.outputs.key != ''
        uses: actions/cache/restore@v5
        with:
          path: ~/.cache/huggingface/hub
          key: ${{ steps.needs.outputs.key }}

      # If this fails and the gate does need the model, the gate says so.
      - name: Download the judge's model
        id: download
        if: steps.needs.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
        continue-on-error: true
        run: doryang needs --download

      # Saved now, since a job that fails saves no cache at its end.
      - name: Cache the judge's model
        if: steps.download.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/huggingface/hub
          key: ${{ steps.needs.outputs.key }}

      # Replace this with whatever your application needs to answer questions.
      - name: Install the application
        if: github.event_name != 'push'
        run: if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi

      # The job fails where the gate fails (exit 1), and also where it cannot tell (exit 3).
      - name: Gate
        if: github.event_name != 'push'
        run: >-
          doryang gate
          --junit "$RUNNER_TEMP/doryang-report/junit.xml"
          --html "$RUNNER_TEMP/doryang-report/gate.html"
          --markdown "$RUNNER_TEMP/doryang-report/summary.md"
        # Keys for your application and judges. Pull requests from forks get no secrets.
        # env:
        #   OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # GitHub withholds an output that holds a secret, so none can reach the comment.
      - name: Pass the summary on
        id: summary
        if: ${{ !cancelled() }}
        run: |
          file="$RUNNER_TEMP/doryang-report/summary.md"
          if [ -f "$file" ]; then
            end="end-$(sha256sum < "$file" | cut -c -32)"
            printf 'text<<%s\n%s\n%s\n' "$end" "$(cat "$file")" "$end" >> "$GITHUB_OUTPUT"
          fi

      # The page, the summary and the comment quote questions, chunks and answers. Whoever can read
      # the repository can read them.
      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: doryang-report
          path: ${{ runner.temp }}/doryang-report
          if-no-files-found: ignore
          retention-days: 14
          overwrite: true

  # Keeps one comment up to date. Only this job may write, so it checks out and installs nothing.
  # A pull request from a fork usually has no write access. It then gets the job summary alone.
  comment:
    needs: gate
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Comment
        continue-on-error: true
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          RESULT: ${{ needs.gate.result }}
          SUMMARY: ${{ needs.gate.outputs.summary }}
        shell: python
        run: |
          import itertools, json, urllib.request
          from os import environ as env

          MARK = "<!-- doryang gate -->"
          repository, number = env["GITHUB_REPOSITORY"], env["NUMBER"]

          def call(method, path, body=None):
              request = urllib.request.Request(
                  f"{env['GITHUB_API_URL']}/repos/{repository}/issues/{path}",
                  method=method,
                  data=body and json.dumps({"body": body}).encode(),
                  headers={"Authorization": f"Bearer {env['TOKEN']}", "Content-Type": "application/json"},
              )
              with urllib.request.urlopen(request, timeout=30) as reply:
                  return json.load(reply)

          def own_comment():
              for page in itertools.count(1):
                  comments = call("GET", f"{number}/comments?per_page=100&page={page}")
                  for comment in comments:
                      author = (comment["user"] or {}).get("login")
                      if author == "github-actions[bot]" and comment["body"].startswith(MARK):
                          return comment["id"]
                  if len(comments) < 100:
                      return None

          # Without a summary the comment is still replaced, so that an old verdict does not stand.
          summary = env["SUMMARY"] or f"### Doryang: no summary\n\nThe job's result: {env['RESULT']}."
          run = f"{env['GITHUB_SERVER_URL']}/{repository}/actions/runs/{env['GITHUB_RUN_ID']}"
          # GitHub refuses a comment above 65,536 characters.
          body = f"{MARK}\n{summary[:64000]}\n\nFor {env['COMMIT']}. [Log and HTML report]({run})"
          try:
              if found := own_comment():
                  call("PATCH", f"comments/{found}", body)
              else:
                  call("POST", f"{number}/comments", body)
          except OSError as error:
              print(f"::notice::No comment was written ({error}). See the gate's job summary.")
