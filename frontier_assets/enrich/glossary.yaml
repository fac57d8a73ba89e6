issuers: {国家互联网信息办公室: CAC, 工业和信息化部: MIIT}
kinds: {办法: measures, 通知: notice}
actions: {征求意见稿: draft for comment}
topics: {人工智能: AI}
terms: {应当: shall, 可以: may}
