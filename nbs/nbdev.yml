project:
  output-dir: _docs

website:
  title: "mnist-course"
  site-url: "/"
  description: "A first course on neural networks: from pixels to reading your own handwriting"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
