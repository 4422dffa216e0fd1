lang: ko
website:
  navbar:
    left:
      - { text: 강의, href: index.md }
      - { text: 용어집, href: glossary.md }
      - { text: 설명서(영어), href: "#site/docs/package.html" }
      - { text: 레퍼런스(영어), href: "#site/reference/index.html" }
    right:
      - { text: English, href: "#edition/en" }
  sidebar:
    contents: [index.md, { auto: "*.ipynb" }]
