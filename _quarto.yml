# The site. nbs/_quarto.yml links here, and paths are relative to nbs/.
project:
  type: website
  output-dir: _docs

format:
  html:
    theme: default
    css: styles.css
    toc: true
    # MathML needs no script, font download or network.
    html-math-method: mathml
    code-overflow: wrap
    tbl-colwidths: false
    grid:
      sidebar-width: 280px
      body-width: 820px

website:
  title: pce_lpfl
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - { href: index.ipynb, text: Home }
      - section: Guides
        contents:
          - guides/merge.ipynb
          - guides/panel.ipynb
          - guides/single_cell.ipynb
          - guides/views.ipynb
          - guides/command_line.ipynb
          - guides/large_data.ipynb
      - papers.ipynb
      - section: "Chapters: PCE"
        contents:
          - pce/model.ipynb
          - pce/embedding.ipynb
          - pce/weights.ipynb
          - pce/alignment.ipynb
          - pce/descent.ipynb
          - pce/start.ipynb
          - pce/latent.ipynb
          - pce/trust.ipynb
          - pce/coverage.ipynb
          - pce/refine.ipynb
          - pce/choose_k.ipynb
      - section: "Chapters: LPFL"
        contents:
          - lpfl/model.ipynb
          - lpfl/graph.ipynb
          - lpfl/targets.ipynb
          - lpfl/threshold.ipynb
          - lpfl/bounds.ipynb
          - lpfl/adm.ipynb
          - lpfl/groups.ipynb
          - lpfl/selection.ipynb
          - lpfl/pursuit.ipynb
          - lpfl/evaluate.ipynb
      - section: Reference
        contents:
          - reference/api.ipynb
          - reference/cli.ipynb
          - reference/benchmarks.ipynb
      - section: Source
        contents:
          - section: PCE
            contents:
              - pce/estimator.ipynb
              - pce/consensus.ipynb
              - pce/table.ipynb
              - pce/onehot.ipynb
              - pce/crosstables.ipynb
          - section: LPFL
            contents:
              - lpfl/estimator.ipynb
              - lpfl/neighbors.ipynb
              - lpfl/basis.ipynb
              - lpfl/centring.ipynb
              - lpfl/inputs.ipynb
          - section: Tools
            contents: tools/*.ipynb
