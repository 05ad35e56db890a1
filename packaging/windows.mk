.PHONY: dist-windows
dist-windows: FOLDER = oclproxy-$(VERSION)-windows-amd64
dist-windows: windows
	@scripts/install-packages zip
	rm -rf build/stage-windows build/dist/$(FOLDER).zip
	mkdir -p build/stage-windows/$(FOLDER) build/dist
	cp $(addprefix build/windows/,oclproxy.exe oclproxy.dll oclproxy-core.dll) include/oclproxy.h LICENSE CHANGELOG.md \
		docs/windows.md build/stage-windows/$(FOLDER)
	cd build/stage-windows && zip --quiet --recurse-paths -X ../dist/$(FOLDER).zip $(FOLDER)
