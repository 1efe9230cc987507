document.body.append("cogd");
