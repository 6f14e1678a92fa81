---
guest_name: build7
guest_base_image: debian-base
