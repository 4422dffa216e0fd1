# English is the default. Given `lang: en`, Quarto would take it for the folder en/.
website:
  navbar:
    left:
      - { text: Lessons, href: index.md }
      - { text: Manual, href: docs/package.md }
      - { text: Glossary, href: docs/glossary.md }
      - { text: Reference, href: reference/index.ipynb }
    right:
      - { text: 한국어, href: "#edition/ko" }
  sidebar:
    - { id: lessons, contents: [index.md, { auto: "en/*.ipynb" }] }
    - { id: manual, contents: [{ auto: "docs/*.md" }, CHANGELOG.md] }
    - { id: reference, collapse-level: 1, contents: reference }
