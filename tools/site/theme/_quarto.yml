# What the editions share. Each has its own _quarto-CODE.yml too, whose #site/ and #edition/ links
# tools/site/links.py resolves.
project:
  type: website
  resources: [site.js, math.woff2, math-licence.txt]

website:
  title: mnist-course
  search: true
  page-navigation: true

format:
  html:
    theme: default
    css: site.css
    include-after-body: { text: '<script src="/site.js"></script>' }
    toc: true
    code-overflow: wrap
    toc-depth: 2
    html-math-method: mathml # drawn by the browser, so the site needs no other host
