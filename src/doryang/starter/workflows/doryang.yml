# Blocks a pull request that makes the application worse.
# It needs the baseline that `doryang baseline` writes, committed on the target branch.
name: Doryang

on: pull_request

permissions:
  contents: read

concurrency:
  group: doryang-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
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

      # Replace this with whatever your application needs to answer questions.
      - name: Install the application
        run: if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi

      # The job fails where the gate fails (exit 1), and also where it cannot tell (exit 3).
      # The default judge downloads its model from huggingface.co. On a runner without that access,
      # set DORYANG_MODEL_FOLDER to a copy of the model, or use the builtin judge.
      - name: Gate
        run: >-
          doryang gate
          --junit "$RUNNER_TEMP/doryang-report/junit.xml"
          --html "$RUNNER_TEMP/doryang-report/gate.html"
        # Keys for your application and judges. Pull requests from forks get no secrets.
        # env:
        #   OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # The page holds questions, chunks and answers. Whoever can read the repository can get it.
      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: doryang-report
          path: ${{ runner.temp }}/doryang-report
          if-no-files-found: ignore
          retention-days: 14
