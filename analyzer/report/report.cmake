# The page's style and script are ordinary files.
mca_embed(report/html/page.c ${CMAKE_CURRENT_LIST_DIR}/html/page.css)
mca_embed(report/html/page.c ${CMAKE_CURRENT_LIST_DIR}/html/page.js)
